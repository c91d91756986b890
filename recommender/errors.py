class InputError(ValueError):
    """Something a person supplied cannot be used. The message names the cause and is fit to show them."""
