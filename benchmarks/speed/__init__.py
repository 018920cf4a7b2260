"""Speed and memory of whole processes, beside the peers' in the same run."""
