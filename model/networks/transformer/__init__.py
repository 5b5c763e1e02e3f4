"""The DCN on pretrained transformer layers."""
