"""The Gymnasium environments. Importing this registers them."""

import gymnasium

gymnasium.register("verbarm/Obey-v0", entry_point="verbarm.envs.obey:ObeyEnv")
gymnasium.register("verbarm/Control-v0", entry_point="verbarm.envs.control:ControlEnv")
