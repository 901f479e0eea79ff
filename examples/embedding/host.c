/* A game engine in miniature. It defines its classes in C, loads a script that inherits from them,
   and calls that script once for each frame.

     swarm [FRAMES [draw|headless [native|bytecode]]] */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <mruby.h>
#include <mruby/irep.h>
#include <mruby/string.h>

/* From game.c, which mrbaot embed writes. */
extern const uint8_t game[];
mrb_value game_load(mrb_state *mrb);
mrb_bool game_is_native(mrb_state *mrb);

enum { WIDTH = 320, HEIGHT = 240 };

/* Stands for a frame buffer. */
static uint32_t picture;

static mrb_value
sprite_plot(mrb_state *mrb, mrb_value self)
{
  mrb_int x, y;
  mrb_get_args(mrb, "ii", &x, &y);
  picture = picture * 31 + (uint32_t)(y * WIDTH + x);
  return self;
}

static void
define_engine(mrb_state *mrb)
{
  struct RClass *scene = mrb_define_class(mrb, "Scene", mrb->object_class);
  struct RClass *sprite = mrb_define_class(mrb, "Sprite", mrb->object_class);

  mrb_define_const(mrb, scene, "WIDTH", mrb_fixnum_value(WIDTH));
  mrb_define_const(mrb, scene, "HEIGHT", mrb_fixnum_value(HEIGHT));
  mrb_define_method(mrb, sprite, "plot", sprite_plot, MRB_ARGS_REQ(2));
}

static void
stop_on_error(mrb_state *mrb)
{
  if (!mrb->exc) return;
  mrb_print_error(mrb);
  exit(EXIT_FAILURE);
}

static void
play(mrb_state *mrb, int frames, mrb_bool draws)
{
  mrb_value scene = mrb_funcall(mrb, mrb_obj_value(mrb_class_get(mrb, "Swarm")), "new", 0);
  int arena = mrb_gc_arena_save(mrb);
  mrb_value report;

  stop_on_error(mrb);
  for (int frame = 0; frame < frames; frame++) {
    mrb_funcall(mrb, scene, draws ? "update_and_draw" : "update", 0);
    stop_on_error(mrb);
    mrb_gc_arena_restore(mrb, arena);
  }
  report = mrb_funcall(mrb, scene, "report", 0);
  stop_on_error(mrb);
  printf("%s, picture %08x\n", mrb_string_cstr(mrb, report), (unsigned)picture);
}

int
main(int argc, char **argv)
{
  int frames = argc > 1 ? atoi(argv[1]) : 600;
  mrb_bool draws = argc <= 2 || strcmp(argv[2], "headless") != 0;
  mrb_bool is_native = argc <= 3 || strcmp(argv[3], "bytecode") != 0;
  mrb_state *mrb = mrb_open();

  if (!mrb) return EXIT_FAILURE;
  define_engine(mrb);
  if (is_native && !game_is_native(mrb)) fputs("game.c was made for another libmruby, and runs as bytecode\n", stderr);
  if (is_native)
    game_load(mrb);
  else
    mrb_load_irep(mrb, game);
  stop_on_error(mrb);
  play(mrb, frames, draws);
  mrb_close(mrb);
  return EXIT_SUCCESS;
}
