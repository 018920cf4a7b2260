"""The commands, one a module: options in, one library call. `commands` lists them."""
