// Regular expression sources that several readers share: English, then Chinese in both scripts.

export const AND = 'and|or|nor|和|[與与]|及|或';
export const CHANGE =
  'change|edit|modify|touch|delete|alter|overwrite|修改|更改|改[動动]|[變变]更|[編编][輯辑]|[刪删]除';
