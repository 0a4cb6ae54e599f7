# Puts the themes beside the engine.
