"""Reading corpora for training, calibrating and evaluating."""
