"""Real inputs from `samples/`: their form, the cases that they make, and variants that stay like them."""
