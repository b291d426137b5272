"""The one parsed form of PHP, which probes, audit, inference and rule extraction all read."""
