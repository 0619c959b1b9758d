from inhand.cli.app import main

main()
