#pragma once

// The build reads this too.
#define NES_VERSION "0.1.0"

// What the label of a plugin begins with. See nes-plugin/plugin.h.
#define NES_PLUGIN_MARK "NebulaStream plugin"
