class Exchange:
    pass
