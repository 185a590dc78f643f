"""What a checkpoint needs to run. These modules import only each other, so they can travel with it."""
