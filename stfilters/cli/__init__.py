"""The commands, one a module: options in, one library call. `main` lists them, and `filters` holds what they share."""
