/* Runs one script as the tree's own interpreter would.

     program [ARG...]                    with the script linked in
     program SCRIPT.mrb NAME [ARG...]    otherwise */
#include <stdio.h>
#include <stdlib.h>

#include <mruby.h>
#include <mruby/array.h>
#include <mruby/dump.h>
#include <mruby/error.h>
#include <mruby/irep.h>
#include <mruby/proc.h>
#include <mruby/variable.h>

#include "launcher.h"

/* Does what mrb_load_irep_buf does before it runs the code. NULL, with an exception, if that cannot be read. */
static struct RProc *
read_script(mrb_state *mrb, const struct launcher_script *script)
{
  mrb_irep *irep = mrb_read_irep_buf(mrb, script->code, script->size);
  struct RProc *top;

  if (!irep) {
    mrb->exc = mrb_obj_ptr(mrb_exc_new_lit(mrb, E_SCRIPT_ERROR, "irep load error"));
    return NULL;
  }
  top = mrb_proc_new(mrb, irep);
  mrb_irep_decref(mrb, irep);
  top->c = NULL;
  return launcher_prepare_script ? launcher_prepare_script(mrb, top) : top;
}

#ifdef PICORB_VM_MRUBY
#include <task.h>

#ifndef HEAP_SIZE
#define HEAP_SIZE (6400 * 1024)
#endif

extern mrb_state *global_mrb;
mrb_state *mrb_open_with_custom_alloc(void *memory, size_t size);

static mrb_state *
open_vm(void)
{
#ifdef PICORB_ALLOC_ESTALLOC
  static uint64_t heap[HEAP_SIZE / sizeof(uint64_t)];

  return global_mrb = mrb_open_with_custom_alloc(heap, sizeof heap);
#else
  return global_mrb = mrb_open();
#endif
}

/* A PicoRuby script is a task, and the program ends with the last task. */
static void
run_script(mrb_state *mrb, const struct launcher_script *script)
{
  struct RProc *proc = read_script(mrb, script);
  mrb_value task, result;

  if (!proc) return;
  task = mrb_create_task(mrb, proc, mrb_str_new_lit(mrb, "main"), mrb_nil_value(), mrb_top_self(mrb));
  mrb_task_run(mrb);
  result = mrb_task_value(mrb, task);
  if (mrb_exception_p(result)) mrb->exc = mrb_obj_ptr(result);
}

/* PicoRuby's own interpreter never closes its VM, and not all of its gems survive that. */
static void
close_vm(mrb_state *mrb)
{
  (void)mrb;
}

#else

static mrb_state *
open_vm(void)
{
  return mrb_open();
}

static void
run_script(mrb_state *mrb, const struct launcher_script *script)
{
  struct RProc *proc = read_script(mrb, script);

  if (proc) mrb_top_run(mrb, proc, mrb_top_self(mrb), 0);
}

static void
close_vm(mrb_state *mrb)
{
  mrb_close(mrb);
}

#endif

static unsigned char *
read_file(const char *path, size_t *size)
{
  FILE *file = fopen(path, "rb");
  long length = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  unsigned char *content = length > 0 ? (unsigned char *)malloc((size_t)length) : NULL;

  if (!content || fseek(file, 0, SEEK_SET) != 0 || fread(content, (size_t)length, 1, file) != 1) {
    perror(path);
    exit(EXIT_FAILURE);
  }
  fclose(file);
  *size = (size_t)length;
  return content;
}

static void
define_arguments(mrb_state *mrb, const char *name, int count, char **arguments)
{
  int arena = mrb_gc_arena_save(mrb);
  mrb_value list = mrb_ary_new(mrb);

  mrb_define_global_const(mrb, "ARGV", list);
  mrb_gv_set(mrb, mrb_intern_lit(mrb, "$0"), mrb_str_new_cstr(mrb, name));
  mrb_gv_set(mrb, mrb_intern_lit(mrb, "$DEBUG"), mrb_false_value());
#ifdef MRB_GC_STRESS
  mrb_gv_set(mrb, mrb_intern_lit(mrb, "$mrbaot_gc_stress"), mrb_true_value()); /* so that tests can do less */
#endif
#ifdef MRBAOT_BOARD
  mrb_gv_set(mrb, mrb_intern_lit(mrb, "$mrbaot_board"), mrb_true_value()); /* so that they fit its RAM */
#endif
  for (int i = 0; i < count; i++) {
    mrb_ary_push(mrb, list, mrb_str_new_cstr(mrb, arguments[i]));
    mrb_gc_arena_restore(mrb, arena);
  }
  mrb_gc_arena_restore(mrb, arena);
}

static int
exit_status(mrb_state *mrb)
{
  if (!mrb->exc) return EXIT_SUCCESS;
#ifdef MRB_EXC_EXIT_P
  if (MRB_EXC_EXIT_P(mrb->exc)) {
    /* MRB_EXC_EXIT_STATUS needs a presym that the build may lack. VMs differ in the name. */
    mrb_value status = mrb_obj_iv_get(mrb, mrb->exc, mrb_intern_lit(mrb, "status"));

    if (mrb_nil_p(status)) status = mrb_obj_iv_get(mrb, mrb->exc, mrb_intern_lit(mrb, "@status"));
    return mrb_integer_p(status) ? (int)mrb_integer(status) : EXIT_FAILURE;
  }
#endif
  mrb_print_error(mrb);
  return EXIT_FAILURE;
}

int
main(int argc, char **argv)
{
  struct launcher_script script = launcher_script;
  unsigned char *loaded = NULL;
  int first_argument = 1, status;
  mrb_state *mrb;

  if (!script.code) {
    if (argc < 3) {
      fprintf(stderr, "usage: %s SCRIPT.mrb NAME [ARG...]\n", argv[0]);
      return 2;
    }
    script.code = loaded = read_file(argv[1], &script.size);
    script.name = argv[2];
    first_argument = 3;
  }
  mrb = open_vm();
  if (!mrb) {
    fputs("cannot open the VM\n", stderr);
    return EXIT_FAILURE;
  }
  if (!mrb->exc) define_arguments(mrb, script.name, argc - first_argument, argv + first_argument);
  if (!mrb->exc && launcher_before_script) launcher_before_script(mrb);
  if (!mrb->exc) run_script(mrb, &script);
  status = exit_status(mrb);
  if (launcher_after_script) launcher_after_script(mrb);
  close_vm(mrb);
  free(loaded);
  return status;
}
