"""The drivers of journeys: each shows what a side offers, and acts on one offer."""
