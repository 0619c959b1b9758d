"""The torch networks. Needs the train extra."""
