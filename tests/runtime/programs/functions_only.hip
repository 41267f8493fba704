__attribute__((device)) int triple(int value) { return 3 * value; }
