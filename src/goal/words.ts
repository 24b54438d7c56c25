/** Every word that the contract reader knows, as regular expression sources: English, then Chinese in both scripts. */
export const words = {
  sections: {
    outcome: 'outcome|objective|目[標标]|[結结]果',
    doneWhen: 'done[ -]when|acceptance criteria|definition of done|完成[條条]件|[驗验]收[標标][準准]',
    check: 'checks?|[檢检]查',
    metric: 'metrics?|指[標标]',
    mustNot: 'must[ -]not|禁止|不得',
    mayChange: 'may[ -]change|可以?修改|允[許许]修改',
    budget: 'budget|[預预]算',
    onBlock: 'on[ -]block|受阻[時时]|阻塞[時时]',
    context: 'context|背景|上下文',
  },
  passes: 'pass(?:es)?|succeeds?|(?:is|are|be|stays?) green|通[過过]|成功',
  exitsZero:
    '(?:exits?|returns?)(?: with)?(?: (?:exit )?(?:code|status))? (?:0|zero)|的?(?:退出|[結结]束|返回)[碼码]\\s*[為为是]?\\s*0',
  change: 'change|edit|modify|touch|delete|修改|更改|改[動动]|[變变]更|[編编][輯辑]|[刪删]除',
  refusal: "do not|don['’]t|must not|never|不(?:要|得|能|可以?|[許许准])?|禁止|[請请]?勿",
  and: 'and|or|nor|和|[與与]|及|或',
  stopBefore: '(?:stop|give up) after|spend (?:at most|no more than|up to)|最多[花用][費费]?',
  stopAfter: '之?[後后]就?停止',
  atMost: 'at most|no more than|max(?:imum)?(?: of)?|within|最多',
  units: {
    turns: 'turns?|rounds?|iterations?|[輪轮]|回合',
    tokens: 'tokens?|[個个]?\\s*(?:tokens?|[詞词]元|令牌)',
    minutes: 'minutes?|mins?|m|分[鐘钟]',
    hours: 'hours?|hrs?|h|[個个]?小[時时]',
    dollars: 'usd|dollars?|\\$|美元|美金',
  },
  multipliers: { k: 1e3, thousand: 1e3, 千: 1e3, 萬: 1e4, 万: 1e4, m: 1e6, million: 1e6 },
} as const;
