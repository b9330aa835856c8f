// <linux/kfd_ioctl.h> includes <drm/drm.h>, which Debian does not ship, and needs only these types of it.
#include <linux/types.h>
