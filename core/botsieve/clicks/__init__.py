"""What is known of a click before any model: window features, rules and spikes."""
