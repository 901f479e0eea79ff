/* Readies a script's native code, before its top level runs. */
#include "mrbaot_private.h"

typedef struct {
  aot_state *S;
  struct RProc *top;
} script;

/* Puts the top level's shadow in its place, if it or a body in it has hooks. */
static mrb_value
hook_top_level(mrb_state *mrb, void *data)
{
  enum { IS_HOOKED_SCOPE = AOT_IS_SCOPE | AOT_OFFERS };
  script *s = (script *)data;
  (void)mrb;
  for (int body = 0; body < s->S->gem->n_bodies; body++) {
    const aot_body *scope = &s->S->gem->bodies[body];
    if ((scope->flags & IS_HOOKED_SCOPE) != IS_HOOKED_SCOPE || scope->parent != AOT_NONE) continue;
    const struct RProc *shadow = mrbaot_is_body(s->S, s->top, body) ? mrbaot_shadow(s->S, body) : NULL;
    if (shadow) s->top = (struct RProc *)shadow;
  }
  return mrb_nil_value();
}

struct RProc *
mrbaot_prepare_script(mrb_state *mrb, const aot_gem *gem, struct RProc *top)
{
  script s = {mrbaot_begin_loading(mrb, gem), top};
  if (s.S) mrb_protect_error(mrb, hook_top_level, &s, NULL);
  return s.top;
}
