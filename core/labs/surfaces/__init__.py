"""Loss surfaces over two parameters, on which an optimizer's whole trajectory can be plotted."""
