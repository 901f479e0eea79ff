/* What the launcher and the table of one program share. */
#ifndef MRBAOT_LAUNCHER_H
#define MRBAOT_LAUNCHER_H

#include <stddef.h>

struct mrb_state;
typedef void launcher_step(struct mrb_state *mrb);

struct launcher_gem {
  const char *name;
  const char *feature; /* for PicoRuby's require, if the VM's own list lacks the gem */
  launcher_step *load, *unload;
};

struct launcher_script {
  const char *name;
  const unsigned char *code;
  size_t size;
};

/* The table defines these. */
extern const struct launcher_gem launcher_gems[];    /* in load order, up to an entry with no name */
extern const struct launcher_script launcher_script; /* without code, the command line names the script */
extern launcher_step *const launcher_before_script;  /* may be NULL */
extern launcher_step *const launcher_after_script;   /* may be NULL */

void launcher_load_bytecode(struct mrb_state *mrb, const unsigned char *code, size_t size);

#endif
