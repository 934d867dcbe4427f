"""What `spacy train` needs: readers of treebanks and raw text, and calibration."""
