from provstore.cli import main

main()
