"""What a run needs and an algorithm does not: configs, folders, checkpoints, ranks and logs."""
