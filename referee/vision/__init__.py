"""One picture in; cards and landmarks out."""
