import sys

from scheduler_tui.cli.main import main

sys.exit(main())
