"""Reading one record: `reader` makes a `Post` of it, in which `mentions` finds values by `quantities` and `cues`."""
