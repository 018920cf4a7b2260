"""Training a template model: `trainer` learns from the labels of `supervision`, or from a person's own `labels`."""
