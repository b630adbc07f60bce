from hipsec.cli import main

main()
