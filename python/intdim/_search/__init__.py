"""From points to neighbourhoods: the back ends, the graph, and which rows count."""
