lanewise_subfolders()
