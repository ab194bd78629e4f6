Plotly.newPlot("plot-shares", data.plots.shares.data, data.plots.shares.layout, CONFIG);
