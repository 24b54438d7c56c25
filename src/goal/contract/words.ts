const CHANGE = 'change|edit|modify|touch|delete|alter|overwrite|修改|更改|改[動动]|[變变]更|[編编][輯辑]|[刪删]除';

/** Verbs that open an order to a programmer, as a regular expression source. */
export const IMPERATIVE =
  'add|address|allow|avoid|build|bump|call|change|check|clean|convert|cover|create|cut|delete|deprecate|disable|document|drop|enable|ensure|expose|extract|find|finish|fix|get|give|handle|implement|improve|include|inline|introduce|investigate|keep|let|make|mention|merge|migrate|move|optimi[sz]e|port|prevent|put|raise|rebase|reduce|refactor|remove|rename|replace|resolve|restore|return|reuse|revert|rewrite|round|set|show|simplify|sort|speed|split|stop|support|switch|throw|try|turn|undo|update|upgrade|use|validate|wrap|write';

/** Every word that the contract reader knows, as regular expression sources: English, then Chinese in both scripts. */
export const words = {
  sections: {
    outcome: 'outcome|objective|目[標标]|[結结]果',
    doneWhen: 'done[ -]when|acceptance criteria|definition of done|完成[條条]件|[驗验]收[標标][準准]',
    check:
      '(?:validation|verification|verify|test|testing|check) commands?|checks?|[檢检]查|(?:[驗验][證证]|[測测][試试])[命指]令',
    validation: 'validation|verification|verify|[驗验][證证]',
    metric: 'metrics?|指[標标]',
    mustNot: 'must[ -]not|禁止|不得',
    protect: `protect|protected (?:paths|files)|(?:must[ -]not[ -]|do not |don['’]t |never |不[要得]|禁止)(?:${CHANGE})(?:(?:,| or) (?:${CHANGE})){0,3}(?: (?:these|the following)(?: files| paths| folders)?)?`,
    mayChange: 'may[ -]change|可以?修改|允[許许]修改',
    budget: 'budget|[預预]算',
    stopIf:
      '(?:stop(?: as blocked| and (?:ask|report))?|give up|abort|pause|halt)[ -]if(?: blocked)?|stop (?:as blocked when|and (?:ask|report) when|when blocked)|blocked (?:if|when)|(?:blocked )?stop(?:ping)? (?:conditions?|rules?)|停止[條条]件',
    onBlock: 'on[ -]block|受阻[時时]|阻塞[時时]',
    context: 'context|背景|上下文',
  },
  /** After one of these a label is part of a longer name, as in "health check". */
  modifier:
    'an?|the|our|its|their|each|every|no|health|version|sanity|null|empty|type|status|spell|bounds?|permission|security|input|form|schema|error|retry|performance|frame|memory|latency|size|bundle|success|key|custom|daily|monthly',
  /** No name starts with one of these, so a label after it stands alone. */
  noModifier: 'it|this|you|is|are|and|or|but|then|also|please|pass(?:es)?|green',
  /** Headings under which a report or a plan describes the product. */
  aboutProduct:
    'expected|actual|current|behaviou?r|requirements?|task|steps?|reproduc|propos|solution|environment|config|settings|[預预]期|[實实][際际]',
  passes: 'pass(?:es)?|succeeds?|(?:is|are|be|stays?) green|通[過过]|成功',
  exitsZero:
    '(?:exits?|returns?)(?: with)?(?: (?:exit )?(?:code|status))? (?:0|zero)|的?(?:退出|[結结]束|返回)[碼码]\\s*[為为是]?\\s*0',
  change: CHANGE,
  refusal: "do not|don['’]t|must not|never|不(?:要|得|能|可以?|[許许准])?|禁止|[請请]?勿",
  and: 'and|or|nor|和|[與与]|及|或',
  stopBefore:
    "(?:stop|give up|abort|halt|quit)(?: working| trying)?(?: as blocked)? after|spend (?:at most|no more than|up to)|(?:do not|don['’]t|never) spend (?:more than|over)|最多[花用][費费]?",
  stopAfter: '之?[後后]就?停止',
  atMost: 'at most|no more than|max(?:imum)?(?: of)?|within|最多',
  /** Words that may stand around the amounts of a limit without changing what it means. */
  aroundLimit:
    "you(?:rself)?|also|we|i|it|this|the|an?|goal|run|work(?:ing|ed)?|may|can|should|must|please|is|are|be|been|ha(?:ve|s)|of|to|in|at|as|for|if|when|once|after|than|more|less|no|not|do|don['’]t|never|go|over|under|below|up|about|around|roughly|only|total|overall|hard|cap(?:ped)?|limit(?:ed|s)?|budget|keep|stay|give|stop|blocked|us(?:e[ds]?|age)|t(?:akes?|aken|ook)|spen(?:d|t|ding)|costs?|time|exceed(?:s|ed)?|reach(?:es|ed)?|hits?|pass(?:es|ed)?|elapsed?|gone|by|then|plus|wall[ -]clock|不?超[過过]|已[經经]?|[達达]到|[花用][費费]?了?|以[內内]|上限",
  /** What a limit is called where its name comes before its number. */
  resources: {
    turns: 'turns?|rounds?|iterations?|loops?|(?:迭代次|[輪轮]|回合)[數数]',
    tokens: 'tokens?',
    minutes: 'minutes|mins',
    cost: '(?:budget|cost)[-_ ]usd|usd|dollars?|cost|spend|[費费]用',
    /** Names that leave the unit to the number. */
    any: 'budget|time|duration|runtime|[時时][間间]',
  },
  numbers: { one: 1, two: 2, three: 3, four: 4, five: 5, six: 6, seven: 7, eight: 8, nine: 9, ten: 10, twenty: 20 },
  otherNumbers:
    'eleven|twelve|[a-z]{3,5}teen|[a-z]{3,5}ty|hundred|dozen|half|few|couple|an(?= hour)|[一二兩两三四五六七八九十百半]',
  units: {
    turns: 'turns?|rounds?|iterations?|[輪轮]|回合',
    tokens: 'tokens?|[個个]?\\s*(?:tokens?|[詞词]元|令牌)',
    minutes: 'minutes?|mins?|m|分[鐘钟]',
    hours: 'hours?|hrs?|h|[個个]?小[時时]',
    dollars: 'usd|dollars?|\\$|美元|美金',
  },
  multipliers: { k: 1e3, thousand: 1e3, 千: 1e3, 萬: 1e4, 万: 1e4, m: 1e6, million: 1e6 },
} as const;
