from deepconvart.cli import main

main()
