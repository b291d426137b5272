"""Makes values of a domain, changes them and shrinks them. It knows nothing of sandboxes or traces."""
