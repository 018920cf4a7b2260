"""Compare predictions with gold: spans, templates and their like."""
