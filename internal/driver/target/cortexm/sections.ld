/* Lays a program out in the regions FLASH, RAM and SPARE, which the board defines. */
ENTRY(board_reset)

SECTIONS {
  .text : {
    board_flash_start = .;
    KEEP(*(.vectors))
    KEEP(*(.boot_block))
    /* Cold code lies apart, so that it shares no line of the flash cache with hot code. */
    *(.text.unlikely .text.unlikely.*)
    *(.text .text.*)
    *(.rodata .rodata.*)
    . = ALIGN(8);
  } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH

  .data : ALIGN(8) {
    board_data_start = .;
    *(.data .data.*)
    . = ALIGN(8);
    board_data_end = .;
  } > RAM AT > FLASH
  board_data_load = LOADADDR(.data);

  .bss (NOLOAD) : ALIGN(8) {
    board_bss_start = .;
    *(.bss .bss.* COMMON)
    . = ALIGN(8);
    board_bss_end = .;
  } > RAM

  .spare (NOLOAD) : { *(.spare) } > SPARE

  /* The heap lies between the static data and the stack. */
  board_stack_top = ORIGIN(RAM) + LENGTH(RAM);
  board_stack_limit = board_stack_top - board_stack_size;
  ASSERT(board_bss_end <= board_stack_limit, "static data and the stack do not fit in RAM")
}
