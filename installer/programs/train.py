"""The training kit's `caselight-train`, which is `caselight-cli train`."""

import multiprocessing

if __name__ == "__main__":
    # A library's helper process is this same program, and must not read its arguments as a command.
    multiprocessing.freeze_support()

    from app.cli import main, training

    main(training.commands)
