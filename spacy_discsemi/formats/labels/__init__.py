"""What people mark in annotation tools: brat, Label Studio, Prodigy and doccano."""
