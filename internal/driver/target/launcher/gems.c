/* Loads the gems of the program's table. This takes the place of the list that rake generated,
   so that one build of the VM serves every variant, and gems that it has never seen. */
#include <stdlib.h>
#include <string.h>

#include <mruby.h>
#include <mruby/array.h>
#include <mruby/irep.h>
#include <mruby/proc.h>
#include <mruby/variable.h>

#include "launcher.h"

/* MRBAOT_GEMS=",a,b," loads only those gems, as mrbtest does for each gem's tests. */
static mrb_bool
wanted(const struct launcher_gem *gem)
{
  const char *list = getenv("MRBAOT_GEMS");
  size_t length = strlen(gem->name);

  if (!list) return TRUE;
  for (; (list = strchr(list, ',')) != NULL; list++) {
    if (strncmp(list + 1, gem->name, length) == 0 && list[1 + length] == ',') return TRUE;
  }
  return FALSE;
}

/* The next file to be loaded must not share the top-level variables of the last. */
static void
close_top_level(mrb_state *mrb)
{
#ifdef LAUNCHER_HAS_ENV_CLEAR
  mrb_vm_ci_env_clear(mrb, mrb->c->cibase);
#else
  struct REnv *env = mrb_vm_ci_env(mrb->c->cibase);

  mrb_vm_ci_env_set(mrb->c->cibase, NULL);
#ifdef LAUNCHER_UNSHARE_TAKES_FLAG
  mrb_env_unshare(mrb, env, FALSE);
#else
  mrb_env_unshare(mrb, env);
#endif
#endif
}

void
launcher_load_bytecode(mrb_state *mrb, const unsigned char *code, size_t size)
{
#ifdef MRBAOT_BOARD
  (void)size;
  mrb_load_irep(mrb, code); /* this one leaves the instructions in flash */
#else
  mrb_load_irep_buf(mrb, code, size);
#endif
  if (!mrb->exc) close_top_level(mrb);
}

static void
provide_feature(mrb_state *mrb, const char *feature)
{
  mrb_value features = mrb_gv_get(mrb, mrb_intern_lit(mrb, "$LOADED_FEATURES"));

  if (mrb_array_p(features)) mrb_ary_push(mrb, features, mrb_str_new_cstr(mrb, feature));
}

static void
unload_gems(mrb_state *mrb)
{
  const struct launcher_gem *gem = launcher_gems;

  while (gem->name) gem++;
  while (gem != launcher_gems) {
    gem--;
    if (gem->unload && wanted(gem)) gem->unload(mrb);
  }
}

void
mrb_init_mrbgems(mrb_state *mrb)
{
  int arena = mrb_gc_arena_save(mrb);

  for (const struct launcher_gem *gem = launcher_gems; gem->name; gem++) {
    if (!wanted(gem)) continue;
    if (gem->feature) provide_feature(mrb, gem->feature);
    gem->load(mrb);
    if (mrb->exc) {
      mrb_print_error(mrb);
      exit(EXIT_FAILURE);
    }
    close_top_level(mrb);
    mrb_gc_arena_restore(mrb, arena);
  }
  mrb_state_atexit(mrb, unload_gems);
}
