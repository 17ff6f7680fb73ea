"""`python -m verbarm`"""

from verbarm.cli.app import main

main()
