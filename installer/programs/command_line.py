"""The frozen `caselight-cli`."""

import multiprocessing

if __name__ == "__main__":
    # The GPU's process is this same program, and must not read its arguments as a command.
    multiprocessing.freeze_support()

    from app.cli import main

    main()
