from streamseek.cli import main

main()
