"""The commands, one a module: options in, one library call. A module is imported only when its command is called.

main       the start and the end of every process
commands   the table of commands
filters    the two kinds of command that read posts
options    the options that commands share
"""
