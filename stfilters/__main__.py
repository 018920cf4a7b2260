from stfilters.cli.main import main

main()
