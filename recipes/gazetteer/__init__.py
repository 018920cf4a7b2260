"""The recipe for the shipped gazetteer."""
