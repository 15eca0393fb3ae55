from hoopcast_cli.main import main

main()
