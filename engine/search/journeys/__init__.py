"""The search of a journey. It knows offers and fields, and nothing of what shows them."""
