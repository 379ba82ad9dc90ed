#include "tui/shell/features.h"

/* In the order of the help screen. The last two are the shell's own. */
/* clang-format off */
#define FEATURES(each) \
	each(help_feature) \
	each(palette_feature) \
	each(detach_feature) \
	each(sidebar_feature) \
	each(general_feature) \
	each(panes_feature) \
	each(scripting_feature) \
	each(popup_feature) \
	each(tabs_feature) \
	each(jobs_feature) \
	each(pipe_feature) \
	each(files_feature) \
	each(review_feature) \
	each(follower_feature) \
	each(processes_feature) \
	each(network_feature) \
	each(sandboxes_feature) \
	each(snapshots_feature) \
	each(endpoints_feature) \
	each(copy_feature) \
	each(rewind_feature) \
	each(wall_feature) \
	each(attention_feature) \
	each(sharing_feature) \
	each(presenting_feature) \
	each(broadcast_feature) \
	each(arrange_feature) \
	each(layouts_feature) \
	each(control_feature) \
	each(session_feature) \
	each(yield_feature) \
	each(router_feature) \
	each(saver_feature)
/* clang-format on */

#define DECLARE(name) extern const struct feature name;
#define ADDRESS(name) &(name),

FEATURES(DECLARE)

const struct feature *const features[] = {FEATURES(ADDRESS) NULL};
