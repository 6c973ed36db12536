# The parley command.
