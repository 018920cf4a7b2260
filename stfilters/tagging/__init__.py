"""The one CRF layer (features, trainer, batched decoder) behind times, places and event slots."""
