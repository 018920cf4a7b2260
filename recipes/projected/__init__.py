"""German and Bulgarian training records, projected from English, and the models that need them."""
