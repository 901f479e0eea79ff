/* Readies a script's native code, before its top level runs. */
#include "mrbaot_private.h"

struct RProc *
mrbaot_prepare_script(mrb_state *mrb, const aot_gem *gem, struct RProc *top)
{
  mrbaot_begin_loading(mrb, gem);
  return top;
}
